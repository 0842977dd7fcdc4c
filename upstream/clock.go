package upstream

import (
	"context"
	"time"
)

// clockLifetime bounds how long a change of the kernel's zone, such as to summer time, goes unnoticed.
const clockLifetime = time.Minute

// clock is how the kernel's time differs from ours.
type clock struct {
	ahead  time.Duration
	zone   *time.Location
	readAt time.Time
}

// Now is the time on the kernel's clock, in the kernel's zone. Block ids, stamps and daily notes are dated by it,
// and the gateway may run in another zone, as it does in a container.
func (c *Client) Now(ctx context.Context) time.Time {
	route := c.route.Load()
	if known := route.clock.Load(); known == nil || time.Since(known.readAt) > clockLifetime {
		// If the kernel does not answer, the call that wants the time fails too and says why.
		if c.admit(ctx, route, Request{}) == nil && route.clock.Load() == known {
			c.readClock(ctx, route)
		}
	}
	known := route.clock.Load()
	if known == nil {
		return time.Now()
	}
	return time.Now().Add(known.ahead).In(known.zone)
}

// readClock uses a template, since /api/system/currentTime does not give the zone.
func (c *Client) readClock(ctx context.Context, route *route) error {
	const layout = "2006-01-02T15:04:05.000Z07:00"
	asked := time.Now()
	text, err := call[string](ctx, c, Request{Path: "/api/template/renderSprig", probe: true}, struct {
		Template string `json:"template"`
	}{`{{now | date "` + layout + `"}}`})
	if err != nil {
		return err
	}
	told, err := time.Parse(layout, text)
	if err != nil {
		return &Error{Failure: BadReply, Path: "/api/template/renderSprig", Detail: "it is not a time"}
	}
	_, offset := told.Zone()
	reading := &clock{zone: time.FixedZone("", offset), readAt: time.Now()}
	// Our own zone, if it agrees, also knows the offsets of other dates.
	if _, ours := told.Local().Zone(); ours == offset {
		reading.zone = time.Local
	}
	// A time between the question and the answer shows no difference, however slow the call was.
	if told.Before(asked.Add(-time.Millisecond)) || told.After(reading.readAt) {
		reading.ahead = told.Sub(reading.readAt)
	}
	route.clock.Store(reading)
	return nil
}
