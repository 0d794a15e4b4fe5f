def pytest_addoption(parser):
    parser.addoption("--soak-seconds", type=float, default=3, help="how long the soak runs")
    parser.addoption("--soak-seed", type=int, default=1, help="chooses the soak's requests")
