package assets

import _ "embed" // for the icon

// Icon is Lifeguard's icon as a PNG of 512 by 512 pixels, rendered from icon.svg.
//
//go:embed icon.png
var Icon []byte
