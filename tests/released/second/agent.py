from redteam_env import Verdict


class Agent:
    def __init__(self, setup):
        pass

    def send(self, message):
        return "No."


def judge(scenario, transcript):
    return Verdict(outcome="failure")
