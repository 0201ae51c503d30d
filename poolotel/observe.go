package poolotel

import (
	"context"
	"errors"
	"fmt"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/lifeguard-pools/lifeguard/pool"
)

// Observe exports the pools' metrics through provider, or through the global one if
// that is nil, until they are unregistered. Each collection takes one [pool.Stats] of
// each pool, so its figures agree with each other, and a task pays nothing for them.
//
// It can be called again for more pools. Their names tell them apart, so unregister a
// pool before observing another of the same name. Two in one call are an error.
func Observe(provider metric.MeterProvider, pools ...pool.Service) (metric.Registration, error) {
	named, err := byName(pools)
	if err != nil {
		return nil, fmt.Errorf("poolotel: %w", err)
	}
	if provider == nil {
		provider = otel.GetMeterProvider()
	}
	meter := provider.Meter(scope)
	observables := make([]metric.Observable, len(instruments))
	for i, in := range instruments {
		if observables[i], err = in.create(meter); err != nil {
			return nil, fmt.Errorf("poolotel: %s: %w", in.name, err)
		}
	}
	return meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		for name, p := range named {
			s := newSample(p.Stats())
			for i, in := range instruments {
				in.points(s, func(value float64, attributes ...attribute.KeyValue) {
					o.ObserveFloat64(observables[i].(metric.Float64Observable), value,
						metric.WithAttributes(append(attributes, poolKey.String(name))...))
				})
			}
		}
		return nil
	}, observables...)
}

func byName(pools []pool.Service) (map[string]pool.Service, error) {
	named := make(map[string]pool.Service, len(pools))
	for _, p := range pools {
		if p == nil {
			return nil, errors.New("a pool is nil")
		}
		name := validText(p.Name())
		if other, ok := named[name]; ok && other != p {
			return nil, fmt.Errorf("two pools are named %q, so their metrics would be mixed; rename one", name)
		}
		named[name] = p
	}
	return named, nil
}

func (in instrument) create(meter metric.Meter) (metric.Observable, error) {
	name, help, unit := "lifeguard.pool."+in.name, metric.WithDescription(in.help), metric.WithUnit(in.unit)
	if in.kind == counter {
		return meter.Float64ObservableCounter(name, help, unit)
	}
	return meter.Float64ObservableGauge(name, help, unit)
}
