// The API with which import-in-the-middle registers its loader in the same thread. Here its hooks work without registration.
module.exports = { register() {}, supportsSyncHooks: () => true };
