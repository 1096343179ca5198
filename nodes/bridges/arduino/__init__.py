"""Arduino-class boards: the sketch, the bridge that talks to it, and an emulator that runs it."""

from pathlib import Path

SKETCH = Path(__file__).parent / "mobots_bridge" / "mobots_bridge.ino"
