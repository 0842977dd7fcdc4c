package upstream

import "context"

type noArguments struct{}

// Settings is the part of the owner's settings in SiYuan that changes what the gateway must do.
type Settings struct {
	ReadOnly bool `json:"readonly"`
	FileTree struct {
		// AllowCreateDeeper lifts the limit on how deep documents nest.
		AllowCreateDeeper bool `json:"allowCreateDeeper"`
	} `json:"fileTree"`
}

// Settings asks for the owner's present settings.
func (c *Client) Settings(ctx context.Context) (Settings, error) {
	return c.settings(ctx, Request{})
}

func (c *Client) settings(ctx context.Context, request Request) (Settings, error) {
	request.Path = "/api/system/getConf"
	reply, err := call[struct {
		Conf Settings `json:"conf"`
	}](ctx, c, request, noArguments{})
	return reply.Conf, err
}

// Notebook is a row of the kernel's notebook list.
type Notebook struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Closed bool   `json:"closed"`
}

// Notebooks lists all notebooks, closed ones included. The list is never nil.
func (c *Client) Notebooks(ctx context.Context) ([]Notebook, error) {
	const path = "/api/notebook/lsNotebooks"
	listing, err := Read[struct {
		Notebooks []Notebook `json:"notebooks"`
	}](ctx, c, path, noArguments{})
	if err == nil && listing.Notebooks == nil {
		err = NothingHappened(path, "listed nothing, as it does when it cannot read its workspace")
	}
	return listing.Notebooks, err
}
