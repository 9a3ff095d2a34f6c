"""What roomscan keeps of each project between runs, outside the room."""
