package tools

import (
	"cmp"
	"context"
	"mime"
	"path"
	"strings"
	"time"
	"unicode"

	"gatewayd/audit"
	"gatewayd/server/guard"
	"gatewayd/server/notes/write"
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
	Path     string `json:"path,omitzero"`
	Markdown string `json:"markdown,omitzero" doc:"A link to the file, to write into the document."`
	write.Receipt
}

func (t *Table) uploadAsset() *Tool {
	return defineWrite(t, About{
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
	}, func(ctx context.Context, op *write.Operation, arguments *uploadArguments) (uploadedAsset, error) {
		if err := requireDocument(op.Grant, "document_id", arguments.DocumentID); err != nil {
			return uploadedAsset{}, err
		}
		stored, err := op.UploadAsset(ctx, arguments.DocumentID, arguments.Filename, arguments.Content)
		if stored == "" {
			return uploadedAsset{}, err
		}
		link := "[" + linkText.Replace(arguments.Filename) + "](" + strings.ReplaceAll(stored, " ", "%20") + ")"
		if strings.HasPrefix(mime.TypeByExtension(path.Ext(arguments.Filename)), "image/") {
			link = "!" + link
		}
		return uploadedAsset{Path: stored, Markdown: link}, err
	})
}

var linkText = strings.NewReplacer("[", "", "]", "")

type createSnapshotArguments struct {
	Memo string `json:"memo" validate:"max=500" doc:"Every agent can read it. \"Auto snapshot\" by default."`
	WriteOptions
}

type createdSnapshot struct {
	SnapshotID string `json:"snapshot_id,omitzero"`
	Created    bool   `json:"created" doc:"False when nothing has changed since that snapshot."`
	write.Receipt
}

func (t *Table) createSnapshot() *Tool {
	return defineWrite(t, About{
		Name: "create_snapshot", Effect: Additive, Somewhere: audit.Read,
		Summary:  "Save a snapshot of the whole workspace.",
		Keywords: "snapshot, take snapshot of notes, backup, back up notes, checkpoint, 创建快照, 备份笔记",
	}, always[createSnapshotArguments](guard.Request{Any: audit.Read}), func(ctx context.Context, op *write.Operation, arguments *createSnapshotArguments) (createdSnapshot, error) {
		id, created, err := op.CreateSnapshot(ctx, cmp.Or(strings.TrimSpace(arguments.Memo), "Auto snapshot"))
		return createdSnapshot{SnapshotID: id, Created: created}, err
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
		page, err := t.writer.Snapshots(ctx, max(arguments.PageNumber, 1))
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
	write.Receipt
}

func (t *Table) rollbackToSnapshot() *Tool {
	return defineWrite(t, About{
		Name: "rollback_to_snapshot", Effect: Altering, Everywhere: audit.Destructive,
		Summary:  "Put the whole workspace back to a snapshot.",
		Details:  "It needs D on every notebook. To take back one write, use undo_operation.",
		Keywords: "rollback, restore snapshot, restore backup, 回滚快照, 恢复备份, 还原",
	}, always[rollbackArguments](guard.Request{Every: audit.Destructive}), func(ctx context.Context, op *write.Operation, arguments *rollbackArguments) (rollback, error) {
		result := rollback{SnapshotID: arguments.SnapshotID, Status: "started",
			Note: "SiYuan rolls back in the background and does not say when it has finished; until then ids may be unknown. It switches sync off, and the owner must switch it on again."}
		if arguments.DryRun {
			result.Status = "not started"
		}
		return result, op.StartRollback(ctx, arguments.SnapshotID)
	})
}
