"""The Thymio II: the Aseba protocol, the program that we upload, and the bridge."""
