"""From a download to students, from their files to the one to grade, and from that to cells."""
