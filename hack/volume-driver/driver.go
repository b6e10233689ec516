package main

const (
	// driverName is the provisioner of the storage classes in deploy.yaml.
	driverName = "test.shardwarden.dev/tmpfs"
	// diskFinalizer keeps a PersistentVolume until its memory has been freed.
	diskFinalizer = "test.shardwarden.dev/disk"

	provisionerAnnotation   = "volume.kubernetes.io/storage-provisioner"
	selectedNodeAnnotation  = "volume.kubernetes.io/selected-node"
	provisionedByAnnotation = "pv.kubernetes.io/provisioned-by"
)

// disks is the storage behind the volumes, by volume name. Every method may be repeated.
type disks interface {
	// Path is the directory that pods mount. It exists only once Ensure has succeeded.
	Path(name string) string
	// Ensure creates the disk, or grows it to the given size and keeps its data.
	Ensure(name string, bytes int64) error
	// Remove destroys the disk and its data.
	Remove(name string) error
}
