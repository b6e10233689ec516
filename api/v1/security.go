package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Security configures TLS and authentication.
type Security struct {
	// Whether nodes require TLS and authentication; true by default. It cannot be changed once a node has run.
	// +optional
	// +kubebuilder:default=true
	Enabled *bool `json:"enabled,omitempty"`

	// Whether port 9200 has TLS; true by default. Without it logins stay, and so does TLS between the nodes. Turn it
	// off only behind an ingress or a mesh that encrypts.
	// +optional
	HTTPTLS *bool `json:"httpTLS,omitempty"`

	// A Secret of your own with the admin's password and, optionally, username, under those keys. It is only read. By
	// default the operator makes <cluster>-admin, with a random password.
	// +optional
	AdminSecretName SecretName `json:"adminSecretName,omitempty"`

	// The certificate that clients see. By default the cluster's own CA issues it.
	// +optional
	HTTPCertificate HTTPCertificate `json:"httpCertificate,omitzero"`

	// How long the certificates that the cluster's CA issues are valid; 365d by default.
	// They are renewed when a third of that is left, and none outlasts the CA.
	// +optional
	CertificateLifetime Lifetime `json:"certificateLifetime,omitempty"`

	// How long the cluster's CA is valid; 3650d by default. It is replaced when a third of that is left,
	// and whenever this field changes.
	// +optional
	CALifetime Lifetime `json:"caLifetime,omitempty"`

	// Users beside the admin. Each Secret has the keys username, password and, optionally, roles,
	// with commas between them.
	// +optional
	// +listType=map
	// +listMapKey=secretName
	// +kubebuilder:validation:MaxItems=100
	Users []SecretSource `json:"users,omitempty"`

	// Roles beside the engine's own. Each Secret has the key roles.yml, in the engine's format.
	// +optional
	// +listType=map
	// +listMapKey=secretName
	// +kubebuilder:validation:MaxItems=32
	Roles []SecretSource `json:"roles,omitempty"`

	// Logins through an OpenID Connect provider, for the engine and for dashboards.
	// +optional
	OIDC *OIDC `json:"oidc,omitempty"`

	// Logins with the passwords of an LDAP directory.
	// +optional
	LDAP *LDAP `json:"ldap,omitempty"`

	// More ways to log in, such as SAML: realms on Elasticsearch, and authentication domains on OpenSearch.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=8
	Realms []Realm `json:"realms,omitempty"`

	// The roles that the members of a group get, whichever of oidc, ldap and realms they come from.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=100
	Groups []Group `json:"groups,omitempty"`
}

// Lifetime is a number of days, hours or minutes, such as 90d.
//
// +kubebuilder:validation:MaxLength=6
// +kubebuilder:validation:XValidation:rule=`self.matches('^[1-9][0-9]{0,4}[dhm]$')`,message="must be a number of days, hours or minutes, such as 90d, 12h or 30m"
type Lifetime string

// SecretName names a Secret in the cluster's namespace.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type SecretName string

// SecretSource is a Secret to read.
type SecretSource struct {
	// The Secret, in the cluster's namespace.
	// +required
	SecretName SecretName `json:"secretName"`
}

// HTTPCertificate says where the certificate on port 9200 comes from.
//
// +kubebuilder:validation:XValidation:rule="!(has(self.issuerRef) && has(self.secretName))",message="a certificate has one source; remove issuerRef or secretName"
// +kubebuilder:validation:XValidation:rule="!(has(self.extraNames) && has(self.secretName))",message="names cannot be added to a certificate of your own; remove extraNames or secretName"
type HTTPCertificate struct {
	// A cert-manager issuer to get the certificate from.
	// +optional
	IssuerRef *IssuerRef `json:"issuerRef,omitempty"`

	// A Secret of your own, with tls.crt, tls.key and, unless tls.crt ends with its CA, ca.crt.
	// +optional
	SecretName SecretName `json:"secretName,omitempty"`

	// DNS names and IP addresses that the certificate has beside those of the client Services.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=64
	// +kubebuilder:validation:items:MaxLength=253
	ExtraNames []string `json:"extraNames,omitempty"`
}

// IssuerRef names a cert-manager issuer.
type IssuerRef struct {
	// The issuer's name.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`

	// Issuer, which is the default, ClusterIssuer, or an external issuer's kind.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind,omitempty"`

	// The API group of an external issuer; cert-manager.io by default.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Group string `json:"group,omitempty"`
}

// SecureSettings is a Secret whose entries go into the keystore.
type SecureSettings struct {
	// The Secret, in the cluster's namespace.
	// +required
	SecretName SecretName `json:"secretName"`

	// The keys to take. By default every key is taken, as the setting of the same name.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Entries []SecureSetting `json:"entries,omitempty"`
}

// SecureSetting is one key of a Secret.
type SecureSetting struct {
	// The Secret's key.
	// +required
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key"`

	// The setting that gets the key's value. The default is the key's name.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Setting string `json:"setting,omitempty"`
}

// CertificateStatus says when a certificate expires.
type CertificateStatus struct {
	// One of ca, transport, controller and http.
	Name string `json:"name"`
	// When it expires. While nodes still use an older certificate, the earlier of the two times.
	NotAfter metav1.Time `json:"notAfter"`
}
