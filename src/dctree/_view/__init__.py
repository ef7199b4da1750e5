"""What the widget and the plots share: colours, shapes, layout and the scatter's points."""
