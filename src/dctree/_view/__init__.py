"""What widget, plots and text share: layout, branch shapes, the scatter, legend and summaries."""
