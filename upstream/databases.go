package upstream

import (
	"context"
	"strings"

	"gatewayd/upstream/database"
	"gatewayd/upstream/document"
)

// Database gives a database as it is stored, and nil if there is none.
func (c *Client) Database(ctx context.Context, id string) (*database.Database, error) {
	if !document.IsID(id) {
		return nil, nil
	}
	reply, err := Read[struct {
		Database *database.Database `json:"av"`
	}](ctx, c, "/api/av/getAttributeView", IDArgument{id})
	return reply.Database, err
}

// RegisteredDatabaseBlocks gives the blocks that the kernel has noted as showing a database. It can miss some.
func (c *Client) RegisteredDatabaseBlocks(ctx context.Context, id string) (ids []string, err error) {
	reply, err := Read[struct {
		Blocks []struct {
			ID string `json:"refID"`
		} `json:"refDefs"`
	}](ctx, c, "/api/av/getMirrorDatabaseBlocks", struct {
		ID string `json:"avID"`
	}{id})
	for _, block := range reply.Blocks {
		ids = append(ids, block.ID)
	}
	return ids, err
}

// PlainTemplateFunctions read nothing but their arguments and the clock, and none makes text much longer than it was given.
// Others that the kernel offers to templates can query every notebook.
var PlainTemplateFunctions = strings.Fields(`
	now date dateInZone date_in_zone dateModify date_modify mustDateModify toDate mustToDate parseTime unixEpoch htmlDate htmlDateInZone ago duration durationRound
	Weekday WeekdayCN WeekdayCN2 ISOWeek ISOYear ISOMonth ISOWeekDate
	add add1 sub mul div mod max min addf subf mulf divf floor ceil round pow powf log logf int int64 float64 atoi toString
	and or not eq ne lt le gt ge len index list first last default empty coalesce ternary
	lower upper title trim trimAll trimPrefix trimSuffix trunc substr nospace contains hasPrefix hasSuffix runeCount wordCount
	cat print printf replace`)
