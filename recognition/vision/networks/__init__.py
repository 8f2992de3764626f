"""The pretrained networks, on ONNX Runtime. Nothing outside this package imports the runtime."""

import os

# The runtime reads this once, as it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
