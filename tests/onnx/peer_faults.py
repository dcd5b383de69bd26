def is_peer_fault(node):
    return False
