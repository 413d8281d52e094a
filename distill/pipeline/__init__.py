"""The ordered steps, run alike by the flows and the command line."""
