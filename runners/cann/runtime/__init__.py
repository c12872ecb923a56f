"""An install of CANN, its devices, and the buffers of a call."""
