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

	"gatewayd/server/problem"
	"gatewayd/server/strict"
	"gatewayd/upstream"
	"gatewayd/upstream/kramdown"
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
	return strings.ToValidUTF8(stem[:min(len(stem), maxStemBytes)], "") + "-" + kramdown.NewID(time.Now()) + extension
}

// outgoingForm writes the kernel's form as it is read, and holds one chunk of it at a time.
type outgoingForm struct {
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

type uploadResult struct {
	Failed []string          `json:"errFiles"`
	Stored map[string]string `json:"succMap"`
}

func uploadAssets(x *exchange, arguments *upload) error {
	// No document changes, and a slow sender must not hold one.
	x.releaseDocuments()
	form := &outgoingForm{from: arguments, callersNames: map[string]string{}}
	form.writer = multipart.NewWriter(&form.pending)
	request := upstream.Request{Path: x.endpoint.Path, Upload: form, ContentType: form.writer.FormDataContentType(), Writes: true}
	var result uploadResult
	err := x.kernel.Send(x.ctx, request, func(response *upstream.Response) (err error) {
		if err = checkEnvelope(request, response); err == nil {
			result, err = upstream.Open[uploadResult](request, response.Body)
		}
		return err
	})
	if form.err != nil && form.err != io.EOF {
		return form.err
	}
	if err != nil {
		return err
	}
	if len(result.Stored) != len(form.callersNames) {
		return x.nothingHappened("did not store every file")
	}
	stored := make(map[string]string, len(result.Stored))
	for name, assetPath := range result.Stored {
		stored[cmp.Or(form.callersNames[name], name)] = assetPath
	}
	return x.answer(uploadResult{Stored: stored})
}
