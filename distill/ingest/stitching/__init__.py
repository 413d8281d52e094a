"""Putting conversations together from records that each hold only a part of one."""
