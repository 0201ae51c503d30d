package diagnose

import "github.com/lifeguard-pools/lifeguard/protocol"

// The signs and the words are those of undersized. Only the advice differs: see adviseOnItsLimit.
func init() { register(rule{protocol.Saturated, saturated, stillSaturated, explainUndersized}) }

// saturated takes the place of undersized where it is not the maximum that keeps tasks waiting.
func saturated(e *evidence) bool { return e.holdsItsLimit() && undersized(e) }

func stillSaturated(e *evidence) bool { return e.holdsItsLimit() && stillUndersized(e) }
