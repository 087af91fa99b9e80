package resource

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tfwitness/tfwitness/collectors"
	"github.com/tfwitness/tfwitness/compare"
)

// VersionsRead gives the read that lists an object's published versions, if
// Terraform publishes any.
func (t *Type) VersionsRead(object Object, state Attributes) (collectors.Ref, bool) {
	publishes := state.Text("publish") == "true" || cmp.Or(state.Text("version"), "$LATEST") != "$LATEST"
	return object.sibling(collectors.Versions, ""), object.Kind == collectors.Function && publishes
}

// Versions describes the versions that a function has published.
type Versions struct {
	// Newest is 0 if there is none.
	Newest int
	// Repeats are the versions, newest first and with no gap in between, that
	// have the same code and settings as the one before.
	Repeats []int
}

// perVersion are the fields in which two publications of one function differ anyway.
var perVersion = []string{
	"Version", "FunctionArn", "LastModified", "RevisionId", "ConfigSha256", "RuntimeVersionConfig",
	"State", "StateReason", "StateReasonCode", "LastUpdateStatus", "LastUpdateStatusReason", "LastUpdateStatusReasonCode",
}

// ReadVersions reads what VersionsRead names.
func ReadVersions(read Reader, ref collectors.Ref) (Versions, error) {
	listed, err := decode[[]map[string]any](read, ref)
	type version struct {
		number   int
		settings map[string]any
	}
	var published []version
	for _, settings := range listed {
		if number, err := strconv.Atoi(lookupText(settings, "Version")); err == nil {
			for _, name := range perVersion {
				delete(settings, name)
			}
			published = append(published, version{number, settings})
		}
	}
	slices.SortFunc(published, func(a, b version) int { return cmp.Compare(b.number, a.number) })
	var versions Versions
	for i, v := range published {
		versions.Newest = max(versions.Newest, v.number)
		// Variables that cannot be decrypted may be what differs.
		if i+1 == len(published) || lookup(v.settings, "Environment", "Error") != nil ||
			!compare.Equal(compare.Parse(v.settings), compare.Parse(published[i+1].settings)) {
			break
		}
		versions.Repeats = append(versions.Repeats, v.number)
	}
	return versions, err
}
