"""Leading a class. The teacher's app draws its screen for each kind of terminal, and the SSH
server, in another process, hands those pictures round. So a follower needs no app of their own."""
