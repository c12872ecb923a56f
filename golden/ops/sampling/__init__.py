"""Images that are read at other places: grid samplers, adaptive pools and upsampling."""
