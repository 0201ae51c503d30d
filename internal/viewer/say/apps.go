package say

import (
	"fmt"
	"strings"

	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// mostNamed is as many sick instances as fit in a heading.
const mostNamed = 2

// SickOnes names the sickest of some instances, with their verdicts. It is empty if none is sick.
func SickOnes(instances []viewer.Instance) string {
	sick := viewer.SickOnes(instances)
	var names []string
	for _, in := range sick[:min(len(sick), mostNamed)] {
		names = append(names, in.Label+": "+Verdict(in.Verdict).Word)
	}
	if more := len(sick) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more in trouble", more))
	}
	return Dotted(names...)
}

// App is how an application stands: as its sickest instance, or else as one that is not live.
func App(app viewer.App) Status {
	if first := &app.Instances[0]; first.Sick() {
		return Instance(first)
	}
	if live, _ := census(app.Instances); live < len(app.Instances) {
		return Fleet(app.Instances)
	}
	return Instance(&app.Instances[0])
}

// Apps counts each application's instances. It is empty unless there are several applications.
func Apps(instances []viewer.Instance) string {
	var counts []string
	for _, app := range viewer.Apps(instances) {
		if app.Name != "" {
			counts = append(counts, fmt.Sprintf("%d of %s", len(app.Instances), protocol.OneLine(app.Name)))
		}
	}
	if len(counts) < 2 {
		return ""
	}
	return strings.Join(counts, ", ")
}
