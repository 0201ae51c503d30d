package diagnose

import (
	"fmt"

	"github.com/lifeguard-pools/lifeguard/protocol"
)

// Ruled lists the verdicts that have a rule, in order of precedence.
func Ruled() (verdicts []protocol.Verdict) {
	for _, r := range rules {
		verdicts = append(verdicts, r.verdict)
	}
	return verdicts
}

// CheckRules tries every rule on the evidence as it stands.
func (d *Doctor) CheckRules() error {
	e := &d.evidence
	if len(e.slots) == 0 {
		return nil
	}
	dump := func() string { return fmt.Sprint(*e, e.remedies.attempt) }
	before := dump()
	for _, r := range rules {
		if begins, lasts := r.begins(e), r.lasts(e); begins || lasts {
			e.vetAdvice(r.explain(e))
		}
		if dump() != before {
			return fmt.Errorf("the rule of %s changed the evidence", r.verdict)
		}
	}
	return nil
}
