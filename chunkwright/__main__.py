from chunkwright.app.cli import main

main()
