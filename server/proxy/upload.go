package proxy

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"path"
	"regexp"
	"strings"
	"time"

	"gatewayd/server/notes/change"
	"gatewayd/server/problem"
	"gatewayd/server/strict"
	"gatewayd/upstream/document"
)

const (
	fileField = "file[]"
	// maxStemBytes and maxExtensionBytes keep a name below the length at which the kernel cuts it, and with it our id.
	maxStemBytes, maxExtensionBytes = 100, 16
	maxFieldBytes                   = 1024
	maxUploadParts                  = 1000
)

// assetsFolder is the shared folder or one below it, named so that no file system reads it otherwise.
var assetsFolder = regexp.MustCompile(`^/?assets(/[\pL\pN_-]+([ .][\pL\pN_-]+)*)*/?$`)

// upload is a multipart form that is passed on part by part. It is read up to its first file before the decision.
type upload struct {
	ID     string `json:"id" validate:"omitempty,id" target:"block W"`
	Folder string `json:"assetsDirPath"`
	ignoredFields

	form  *multipart.Reader
	parts int
	file  *multipart.Part
	// firstName is all of the files that is known before they stream.
	firstName string
}

// MarshalJSON gives what tells a retry from another upload with the same idempotency key.
func (u *upload) MarshalJSON() ([]byte, error) {
	return problem.JSON([]string{u.ID, u.Folder, u.firstName}), nil
}

func (u *upload) read(r *http.Request) (err error) {
	if u.form, err = r.MultipartReader(); err != nil {
		return problem.Invalid("the body must be multipart/form-data, with the files in the field %s", fileField)
	}
	if err := u.advance(); err != nil {
		return err
	}
	if u.file == nil {
		return problem.Invalid("argument %q is required", fileField)
	}
	u.firstName = u.file.FileName()
	return strict.Validate(u)
}

// advance reads fields up to the next file. It leaves file nil at the end of the form.
func (u *upload) advance() error {
	for u.file = nil; u.parts < maxUploadParts; u.parts++ {
		part, err := u.form.NextPart()
		if err == io.EOF { // a form that is cut short gives a wrapped one
			return nil
		}
		if err != nil {
			return brokenForm(err)
		}
		if part.FormName() == fileField && part.FileName() != "" {
			u.file = part
			u.parts++
			return nil
		}
		value, err := io.ReadAll(io.LimitReader(part, maxFieldBytes))
		if err != nil {
			return brokenForm(err)
		}
		if err := u.setField(part.FormName(), string(value)); err != nil {
			return err
		}
	}
	return problem.New(problem.TooLarge, "the form has %d parts or more; send the files in several calls", maxUploadParts)
}

func (u *upload) setField(name, value string) error {
	switch name {
	case "id":
		u.ID = cmp.Or(u.ID, value)
	case "assetsDirPath":
		if !assetsFolder.MatchString(value) {
			return notOffered(`uploads go only to the assets folder; send "assetsDirPath" as /assets/ or a folder below it`)
		}
		u.Folder = cmp.Or(u.Folder, value)
	case "skipIfDuplicated", "app", "session", "reqId":
	case fileField:
		return problem.Invalid("argument %q must be a file with a name", fileField)
	default:
		return problem.Invalid("unknown argument %.80q; the arguments are %s, assetsDirPath, id", name, fileField)
	}
	return nil
}

func brokenForm(cause error) error {
	if _, oversize := errors.AsType[*http.MaxBytesError](cause); oversize {
		return cause
	}
	return problem.Invalid("the multipart body is malformed or did not arrive whole").Because(cause)
}

// freshName ends a file's name in a new id. The kernel keeps such a name, so the file replaces none.
func freshName(name string) string {
	extension := path.Ext(name)
	if len(extension) > maxExtensionBytes || extension == "." {
		extension = ""
	}
	stem := strings.TrimSuffix(name, extension)
	return strings.ToValidUTF8(stem[:min(len(stem), maxStemBytes)], "") + "-" + document.NewID(time.Now()) + extension
}

// outgoingForm writes the kernel's form as it is read, and holds one chunk of it at a time.
type outgoingForm struct {
	x       *exchange
	from    *upload
	pending bytes.Buffer
	writer  *multipart.Writer
	current io.Writer
	// callersNames has the caller's name for each name that was sent.
	callersNames map[string]string
	err          error
}

func (f *outgoingForm) Read(into []byte) (int, error) {
	for f.pending.Len() == 0 && f.err == nil {
		f.err = f.fill(into)
	}
	if f.pending.Len() == 0 {
		return 0, f.err
	}
	return f.pending.Read(into)
}

func (f *outgoingForm) fill(scratch []byte) (err error) {
	file := f.from.file
	switch {
	case file == nil:
		// The kernel stores nothing before it has the whole form, so a bad field after a file still stops it.
		if err := errors.Join(f.writer.WriteField("assetsDirPath", cmp.Or(f.from.Folder, "assets")), f.writer.Close()); err != nil {
			return err
		}
		return io.EOF
	case f.current == nil:
		if err := f.checkName(); err != nil {
			return err
		}
		name := freshName(file.FileName())
		f.callersNames[name] = file.FileName()
		f.current, err = f.writer.CreateFormFile(fileField, name)
		return err
	}
	count, err := file.Read(scratch)
	f.current.Write(scratch[:count])
	if err == io.EOF {
		f.current = nil
		return f.from.advance()
	}
	if err != nil {
		return brokenForm(err)
	}
	return nil
}

// maxHeldUploadBytes bounds an upload that waits for approval, which is kept whole.
const maxHeldUploadBytes = 8 << 20

func uploadAssets(x *exchange, op *change.Operation, arguments *upload) (plan change.Plan, _ any, err error) {
	step := &change.FormUpload{Names: map[string]string{}}
	form := &outgoingForm{x: x, from: arguments, callersNames: step.Names}
	form.writer = multipart.NewWriter(&form.pending)
	step.ContentType, step.Stream, x.form = form.writer.FormDataContentType(), form, form
	if err := form.checkName(); err != nil {
		return plan, nil, err
	}
	if x.grant.Held() {
		if step.Form, err = io.ReadAll(io.LimitReader(form, maxHeldUploadBytes+1)); len(step.Form) > maxHeldUploadBytes {
			err = problem.New(problem.TooLarge, "an upload that waits for the owner's approval can have at most %d bytes", maxHeldUploadBytes)
		}
	}
	plan = change.Of(step)
	plan.Final = "any note may link to an asset once it is stored; the owner can clear unused assets in SiYuan"
	return plan, nil, err
}

func (f *outgoingForm) checkName() error {
	return f.x.notes.Content.CheckUpload(f.x.grant, freshName(f.from.file.FileName()))
}
