package poolotel

import (
	"strings"

	"go.opentelemetry.io/otel/attribute"
)

// scope names the tracer and the meter.
const scope = "github.com/lifeguard-pools/lifeguard/poolotel"

const (
	poolKey     attribute.Key = "lifeguard.pool.name"
	stateKey    attribute.Key = "lifeguard.pool.state"
	choiceKey   attribute.Key = "lifeguard.setting.value"
	reasonKey   attribute.Key = "lifeguard.limit.reason"
	taskKey     attribute.Key = "lifeguard.task.name"
	outcomeKey  attribute.Key = "lifeguard.task.outcome"
	priorityKey attribute.Key = "lifeguard.task.priority"
	waitKey     attribute.Key = "lifeguard.task.wait"
)

// unnamed stands for the name of a task that has none, as it does in the monitor.
const unnamed = "(unnamed)"

// validText is for all of the application's text. OTLP cannot encode invalid UTF-8,
// so one such string would cost its whole batch.
func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
