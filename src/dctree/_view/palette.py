"""The colours of clusters, of noise and of the trunk."""

# They stay apart under each kind of colour blindness, and show on light and on dark pages.
PALETTE = (
    "#2f5fd7",
    "#fd9b19",
    "#1eb689",
    "#f0454b",
    "#9361bc",
    "#a0caff",
    "#d880c3",
    "#2e7f33",
    "#d4c662",
    "#a93e77",
    "#ab7e09",
    "#3f99fc",
    "#992d00",
    "#00ea90",
    "#8700a2",
    "#7e3f3f",
)
# From low values to high. Lightness rises all the way, and both ends show on light and on dark.
RAMP = ("#5b35b8", "#2f6fd0", "#17a398", "#8cc03a", "#f5b800")
NOISE = "#cbced5"  # rows in no cluster, on white
TRUNK = "#c9ced7"  # branches that are not selected, on white
LINE = "#a4abb8"  # the trunk, where it is too thin for its own colour to show
