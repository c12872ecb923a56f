"""Images that are read at other places: grid samplers, adaptive and ROI pools, upsampling, and col2im."""
