from support.python_client import use_python_client

collect_ignore_glob = use_python_client()
