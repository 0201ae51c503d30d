package notify

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// repeatEvery is well within the 5 minutes after which, by default, Alertmanager
// takes an alert that it has not heard of again as resolved.
const repeatEvery = 30 * time.Second

// An alertmanager is what has been told to one. It knows an alert by its labels,
// so a recovery has to repeat them exactly.
type alertmanager struct {
	open map[condition]managedAlert
}

// A condition has one alert open at a time.
type condition struct {
	pool string
	kind protocol.AlertKind
}

type managedAlert struct {
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
	StartsAt    time.Time         `json:"startsAt"`
	EndsAt      time.Time         `json:"endsAt,omitzero"`

	replaces *managedAlert // resolved in the same post
}

// body is a [format]. It gives the same for each try of an alert.
func (m *alertmanager) body(a Alert, _ time.Duration) any {
	if m.open == nil {
		m.open = map[condition]managedAlert{}
	}
	key, next := condition{a.Pool, a.Kind}, managed(a)
	before, wasOpen := m.open[key]
	switch {
	case a.Recovered:
		delete(m.open, key)
		next.EndsAt = a.Time // Alertmanager keeps the earlier start
		return []managedAlert{next}
	case wasOpen && !maps.Equal(before.Labels, next.Labels):
		// One verdict follows another with no recovery between.
		before.EndsAt, before.replaces = a.Time, nil
		next.replaces = &before
	case wasOpen:
		next.replaces = before.replaces
	}
	if m.open[key] = next; next.replaces != nil {
		return []managedAlert{*next.replaces, next}
	}
	return []managedAlert{next}
}

func (m *alertmanager) firing() []managedAlert { return slices.Collect(maps.Values(m.open)) }

func managed(a Alert) managedAlert {
	labels := map[string]string{
		"alertname": "Lifeguard", "app": a.App, "host": a.Host, "pid": strconv.Itoa(os.Getpid()),
		"pool": a.Pool, "kind": string(a.Kind), "severity": "warning",
	}
	if a.Kind == protocol.AlertVerdict {
		labels["verdict"] = string(a.Verdict)
	}
	if a.Kind == protocol.AlertStall || a.Kind == protocol.AlertVerdict && a.Verdict.Info().Severity == protocol.SeverityCritical {
		labels["severity"] = "critical"
	}
	return managedAlert{Labels: labels, Annotations: map[string]string{"summary": a.String()}, StartsAt: a.Time}
}
