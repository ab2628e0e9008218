def __getattr__(name):
    return dict
