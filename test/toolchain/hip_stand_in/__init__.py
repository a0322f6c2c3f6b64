"""The parts of check_hip_launches.py."""
