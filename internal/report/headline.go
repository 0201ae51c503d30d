package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lifeguard-pools/lifeguard/internal/human"
	"github.com/lifeguard-pools/lifeguard/internal/viewer"
	"github.com/lifeguard-pools/lifeguard/internal/viewer/say"
	"github.com/lifeguard-pools/lifeguard/protocol"
)

// An incident is the episodes, of any pools, that overlap or follow closely.
type incident struct {
	episodes []episode
	from, to time.Time
}

// mainIncident is the longest, so that a blip before it does not take the headline.
func mainIncident(episodes []episode) incident {
	var all []incident
	for _, e := range episodes {
		if len(all) == 0 || e.began().Sub(all[len(all)-1].to) > relapse {
			all = append(all, incident{from: e.began()})
		}
		last := &all[len(all)-1]
		if last.episodes = append(last.episodes, e); e.to.After(last.to) {
			last.to = e.to
		}
	}
	return slices.MaxFunc(all, func(a, b incident) int { return cmp.Compare(a.to.Sub(a.from), b.to.Sub(b.from)) })
}

func (i *incident) has(e episode) bool { return !e.began().Before(i.from) && !e.began().After(i.to) }

// headline says how the main incident began and ended, and how things stand.
func (q *inquiry) headline() (string, say.Status) {
	episodes := q.episodes()
	if len(episodes) == 0 {
		return q.quietHeadline()
	}
	main := mainIncident(episodes)
	first := main.episodes[0]
	parts := []string{fmt.Sprintf("Trouble began at %s in %s: %s.", q.clock(main.from), first.pool.Label, strings.ToLower(first.spells[0].Diagnosis.Verdict.Info().Title))}
	mention := func(sentence string, match func(episode) bool) {
		if pools := q.labels(func(f *poolFile) bool { return slices.ContainsFunc(f.episodes, match) }); pools != nil {
			parts = append(parts, fmt.Sprintf(sentence, say.Some(pools, "pool")))
		}
	}
	mention("It held up %s.", func(e episode) bool { return e.blames(&first) })
	mention("There was trouble in %s too.", func(e episode) bool { return main.has(e) && e.pool != first.pool && !e.blames(&first) })
	switch length := human.Duration(main.to.Sub(main.from).Round(time.Second)); {
	case first.current():
		parts = append(parts, "It is not over, "+length+" later.")
	case slices.ContainsFunc(main.episodes, func(e episode) bool { return e.current() }):
		mention("It is not over in %s, "+length+" later.", func(e episode) bool { return main.has(e) && e.current() })
	case slices.ContainsFunc(main.episodes, func(e episode) bool { return !e.recovered() }):
		parts = append(parts, "It was not seen to recover.")
	default:
		parts = append(parts, "It was over at "+q.clock(main.to)+", after "+length+".")
	}
	mention("There was shorter trouble earlier, in %s.", func(e episode) bool { return e.began().Before(main.from) })
	mention("There has been more since, in %s.", func(e episode) bool { return e.began().After(main.to) })

	status := say.Status{Level: say.Good, Word: "recovered"}
	for _, f := range q.files {
		switch now := say.Pool(&f.Pool.Pool, f.Stale); {
		case len(f.episodes) == 0:
		case now.Level != say.Good:
			status = now // such as paused or stale
		case f.episodes[len(f.episodes)-1].last().Next == "":
			status = say.Status{Level: say.Old, Word: "not seen to recover"}
		}
	}
	if totals := viewer.Sum(q.pools()); totals.Ailing > 0 {
		status = say.Status{Level: say.Verdict(totals.Worst).Level, Word: "ongoing"}
	}
	return sentences(parts...), status
}

func (q *inquiry) quietHeadline() (string, say.Status) {
	text := "No pool was seen with an unhealthy verdict in this time."
	alerts := viewer.Only(q.events, func(e viewer.Event) bool { return e.IsAlert() && !e.Alert.Recovered })
	if len(alerts) > 0 {
		text = fmt.Sprintf("%s raised an alert at %s: %s", protocol.OneLine(alerts[0].Pool), q.clock(alerts[0].Time), alerts[0].String())
	}
	switch totals := viewer.Sum(q.pools()); {
	case totals.Ailing > 0 || slices.ContainsFunc(alerts, func(e viewer.Event) bool { return e.Firing && !e.Stale }):
		return text, say.Status{Level: say.Warn, Word: "ongoing"}
	case totals.Unknown > 0:
		return text, say.Status{Level: say.Old, Word: "not all is known"}
	case totals.Paused > 0:
		return text, say.Verdict(protocol.Paused)
	case len(alerts) > 0:
		return text, say.Status{Level: say.Good, Word: "recovered"}
	}
	return text, say.Verdict(protocol.Healthy)
}
