package tools

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/change"
	"gatewayd/server/notes/query"
	"gatewayd/server/problem"
)

// maxFilenameBytes leaves room for an id within the 189 bytes at which SiYuan cuts a name.
const maxFilenameBytes = 150

type uploadArguments struct {
	DocumentID string `json:"document_id" validate:"required,id" doc:"The document that will link to the file."`
	Filename   string `json:"filename" validate:"required" doc:"A name such as chart.png, not a path."`
	Content    []byte `json:"content" validate:"required" doc:"The file's bytes, in Base64."`
	WriteOptions
}

type uploadedAsset struct {
	change.Asset
	change.Receipt
}

func (t *Table) uploadAsset() *Tool {
	return definePlan(t, About{
		Name: "upload_asset", Effect: Additive, Somewhere: audit.Write,
		Summary:  "Store an image or another file, and get the Markdown that links to it.",
		Details:  "The document itself is not changed.",
		Keywords: "upload file, attach, attachment, asset, add image, 上传文件, 附件, 资源文件, 插入图片",
	}, func(arguments *uploadArguments, _ guard.Caller) (guard.Request, error) {
		name := arguments.Filename
		switch {
		case len(name) > maxFilenameBytes || strings.HasPrefix(name, ".") || strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl):
			return guard.Request{}, problem.Invalid("argument \"filename\" must be a plain name of at most %d bytes, with no slash and no leading dot", maxFilenameBytes)
		case len(arguments.Content) == 0:
			return guard.Request{}, problem.Invalid("argument \"content\" is empty")
		}
		return on(guard.Block, arguments.DocumentID, audit.Write), nil
	}, func(_ context.Context, op *change.Operation, arguments *uploadArguments) (change.Plan, uploadedAsset, error) {
		plan, err := op.Upload(op.Grant.Location(arguments.DocumentID), arguments.Filename, arguments.Content)
		return plan, uploadedAsset{}, cmp.Or(query.RequireDocument(op.Grant, "document_id", arguments.DocumentID), err)
	})
}

type createSnapshotArguments struct {
	Memo string `json:"memo" validate:"max=500" doc:"Every agent can read it. \"Auto snapshot\" by default."`
	WriteOptions
}

type createdSnapshot struct {
	change.TakenSnapshot
	change.Receipt
}

func (t *Table) createSnapshot() *Tool {
	return definePlan(t, About{
		Name: "create_snapshot", Effect: Additive, Somewhere: audit.Read,
		Summary:  "Save a snapshot of the whole workspace.",
		Keywords: "snapshot, take snapshot of notes, backup, back up notes, checkpoint, 创建快照, 备份笔记",
	}, always[createSnapshotArguments](guard.Request{Any: audit.Read}), func(_ context.Context, _ *change.Operation, arguments *createSnapshotArguments) (change.Plan, createdSnapshot, error) {
		return change.PlanSnapshot(cmp.Or(strings.TrimSpace(arguments.Memo), "Auto snapshot")), createdSnapshot{}, nil
	})
}

type listSnapshotsArguments struct {
	PageNumber int `json:"page_number" validate:"min=0,max=1000000" doc:"From 1."`
}

type listedSnapshot struct {
	ID      string    `json:"id"`
	Memo    string    `json:"memo"`
	Created time.Time `json:"created"`
	Size    int64     `json:"size" doc:"In bytes."`
}

type snapshotList struct {
	Snapshots  []listedSnapshot `json:"snapshots"`
	PageCount  int              `json:"page_count"`
	TotalCount int              `json:"total_count"`
}

func (t *Table) listSnapshots() *Tool {
	return define(About{
		Name: "list_snapshots", Somewhere: audit.Read,
		Summary:  "List the workspace's snapshots, newest first.",
		Keywords: "snapshot list, backups, history, 快照列表, 备份历史",
	}, always[listSnapshotsArguments](guard.Request{Any: audit.Read}), func(ctx context.Context, _ *guard.Grant, arguments *listSnapshotsArguments) (snapshotList, error) {
		page, err := t.changes.Snapshots(ctx, max(arguments.PageNumber, 1))
		list := snapshotList{PageCount: page.PageCount, TotalCount: page.TotalCount}
		for _, one := range page.Snapshots {
			list.Snapshots = append(list.Snapshots, listedSnapshot{one.ID, one.Memo, time.UnixMilli(one.Created), one.Size})
		}
		return list, err
	})
}

type rollbackArguments struct {
	SnapshotID string `json:"snapshot_id" validate:"required,max=64,alphanum"`
	WriteOptions
}

type rollback struct {
	SnapshotID string `json:"snapshot_id"`
	Status     string `json:"status" doc:"\"started\", or \"not started\" in a dry run."`
	Note       string `json:"note"`
	change.Receipt
}

func (t *Table) rollbackToSnapshot() *Tool {
	return definePlan(t, About{
		Name: "rollback_to_snapshot", Effect: Altering, Everywhere: audit.Destructive,
		Summary:  "Put the whole workspace back to a snapshot.",
		Details:  "It needs D on every notebook. To take back one write, use undo_operation.",
		Keywords: "rollback, restore snapshot, restore backup, 回滚快照, 恢复备份, 还原",
	}, always[rollbackArguments](guard.Request{Every: audit.Destructive, Narrower: "undo_operation for each of your own writes"}), func(_ context.Context, _ *change.Operation, arguments *rollbackArguments) (change.Plan, rollback, error) {
		result := rollback{SnapshotID: arguments.SnapshotID, Status: "started",
			Note: "SiYuan rolls back in the background and does not say when it has finished; until then ids may be unknown. It switches sync off, and the owner must switch it on again."}
		if arguments.DryRun {
			result.Status = "not started"
		}
		return change.PlanRollback(arguments.SnapshotID), result, nil
	})
}
