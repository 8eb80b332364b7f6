// Starts Swagger UI on this service's own document.

const isDark = matchMedia("(prefers-color-scheme: dark)").matches;
document.documentElement.classList.toggle("dark-mode", isDark);

Reflect.get(
  window,
  "SwaggerUIBundle",
)({
  dom_id: "#viewer",
  url: "openapi.json",
  deepLinking: true,
  tryItOutEnabled: true,
  displayRequestDuration: true,
  // The default would send this service's address to another host.
  validatorUrl: null,
});
