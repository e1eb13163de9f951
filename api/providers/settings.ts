export interface ProxySettings {
  httpsProxy?: string;
  httpProxy?: string;
  /** Comma-separated hosts, domain suffixes and address ranges that are reached directly. */
  noProxy?: string;
}

export interface ProviderSettings {
  openaiBaseUrl?: string;
  openaiApiKey?: string;
  azureBaseUrl?: string;
  azureApiKey?: string;
  anthropicBaseUrl?: string;
  anthropicApiKey?: string;
  geminiBaseUrl?: string;
  geminiApiKey?: string;
  proxy?: ProxySettings;
  /** `provider/model`. */
  defaultModel?: string;
  /** A reply fails if the provider sends no data for this long. */
  idleTimeoutMs: number;
}
