export default { telemetry: false, devtools: { enabled: false }, compatibilityDate: "2025-01-01", ssr: false };
