"""Each person's inbox: what in the chats needs their attention."""
