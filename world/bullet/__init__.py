"""The PyBullet engine. Nothing else imports PyBullet."""
