package admit

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/shardwarden/shardwarden/internal/server/process"
	"github.com/shardwarden/shardwarden/test/cases"
)

// FuzzHandlers relies on the server, which answers a panic with status 500.
func FuzzHandlers(f *testing.F) {
	log.SetLogger(logr.Discard())
	server := webhook.NewServer(webhook.Options{})
	Register(f.Context(), server, fake.NewClientBuilder().WithScheme(process.Scheme()).Build(), "shardwarden-system")

	for _, test := range cases.All(f) {
		f.Add([]byte(cases.JSON(f, test.To)), []byte(cases.JSON(f, test.From)), false)
	}
	for _, object := range []string{
		`null`, `[]`, `{}`,
		`{"spec":{"engine":"OpenSearch","version":"2.19.1",` +
			`"nodeSets":[null,{"config":[],"podTemplate":{"spec":{"containers":[null],"volumes":[null]}}}]}}`,
	} {
		f.Add([]byte(object), []byte(object), true)
		f.Add([]byte(object), []byte(`null`), true)
	}
	f.Fuzz(func(t *testing.T, object, old []byte, dryRun bool) {
		request := &admissionv1.AdmissionRequest{
			UID: "1", Operation: admissionv1.Create, DryRun: &dryRun, Object: rawOrText(object),
		}
		if string(old) != "null" {
			request.Operation, request.OldObject = admissionv1.Update, rawOrText(old)
		}
		body, err := json.Marshal(admissionv1.AdmissionReview{Request: request})
		require.NoError(t, err)
		for _, path := range []string{"/mutate", "/validate"} {
			post := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, bytes.NewReader(body))
			post.Header.Set("Content-Type", "application/json")
			recorder := httptest.NewRecorder()
			server.WebhookMux().ServeHTTP(recorder, post)

			var review admissionv1.AdmissionReview
			require.NoError(t, json.Unmarshal(recorder.Body.Bytes(), &review))
			result := review.Response.Result
			require.NotEqual(t, int32(http.StatusInternalServerError), result.Code, "%s: %s", path, result.Message)
			require.True(t, review.Response.Allowed || result.Message != "", "%s refused without a reason", path)
		}
	})
}

// rawOrText sends what is not JSON as a JSON string.
func rawOrText(data []byte) runtime.RawExtension {
	if !json.Valid(data) {
		data, _ = json.Marshal(string(data)) // any string can be encoded
	}
	return runtime.RawExtension{Raw: data}
}
