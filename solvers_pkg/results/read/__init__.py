"""Reading result files, of this release and of every earlier one."""
