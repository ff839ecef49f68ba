"""A model's ONNX graph, built from its published weights. `building.build` lists the steps."""
