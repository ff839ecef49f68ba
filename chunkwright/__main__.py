def main() -> None:
    """Ctrl-C may come while the commands are still being imported."""
    try:
        from chunkwright.app import cli

        cli.main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None


if __name__ == "__main__":
    main()
