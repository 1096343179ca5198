class Placement:
    def __init__(self, fleet, scenario):
        pass

    def observe(self, heartbeat):
        pass

    def release(self):
        pass
