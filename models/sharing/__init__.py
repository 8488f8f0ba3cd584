"""One process holds a machine's GPU, and runs the networks for all the others.

Beam's `multi_process_shared` would unpickle whatever any user of the host sent to its port, and
its server ends with the process that happened to start it.
"""
