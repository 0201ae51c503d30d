package report

import (
	"regexp"
	"strings"
)

var (
	// Some renderers take no backslash before these.
	entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

	// Each match ends in a character that would be taken for markup: by
	// CommonMark, or by trackers, which add tables, maths, mentions, emoji and bare links.
	markup = regexp.MustCompile(`[\\*\[\]|~$#@` + "`" + `]|:/|:[a-z_]+:|(?i:www)\.|^[-+=]|^\d+[.)]\B|_`)

	// Inside a word an underscore is only an underscore, and names are full of them.
	innerUnderscore = regexp.MustCompile(`([[:alnum:]])\\_([[:alnum:]])`)
)

// markdownText escapes one line so that it shows as it is.
func markdownText(text string) string {
	text = markup.ReplaceAllStringFunc(entities.Replace(strings.TrimSpace(text)), func(match string) string {
		last := len(match) - 1
		return strings.ReplaceAll(match[:last], "_", `\_`) + `\` + match[last:]
	})
	return innerUnderscore.ReplaceAllString(text, "${1}_$2")
}

// fenced makes a block of code that nothing in it can end.
func fenced(code string) string {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += fence
	}
	return fence + "text\n" + strings.TrimRight(code, "\n") + "\n" + fence
}
