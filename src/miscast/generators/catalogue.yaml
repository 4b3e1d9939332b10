# List prices in US dollars and end dates, by provider and model, for planning a run.
# The prices are second-hand (LiteLLM's public table) and change: check the provider's own page.
read_on: 2026-12-25

openai:
  gpt-image-2.6-flare: &gpt-image
    per_million_tokens: {text_in: 5, image_in: 8, out: 30}
    # Billing is by token, and the count is known only afterwards. These assume 300, 2,000 and
    # 7,000 output tokens; the cost recorded with a trial comes from the reply.
    each: 0.21
    by_quality: {low: 0.01, medium: 0.06, xhigh: null, max: null}
  gpt-image-2.6-sunburst: *gpt-image
  gpt-image-2.5-flare: *gpt-image
  gpt-image-2.5-sunburst: *gpt-image
  gpt-image-2: {<<: *gpt-image, ends: 2027-02-10, successor: gpt-image-2.6-flare}
  gpt-image-1.5: &ended-in-december {ends: 2026-12-01, successor: gpt-image-2.6-flare}
  gpt-image-1-mini: *ended-in-december
  chatgpt-image-latest: *ended-in-december
  gpt-image-1: {ends: 2026-10-23, successor: gpt-image-2.6-flare}
  dall-e-3: &dall-e {ends: 2026-05-12, successor: gpt-image-2.6-flare}
  dall-e-2: *dall-e

google:
  gemini-nano-banana-2.1: {each: 0.034}
  gemini-3.1-flash-image: {each: 0.045}
  gemini-3-pro-image: {each: 0.134}
  gemini-3.1-flash-image-preview: {ends: 2026-06-25, successor: gemini-3.1-flash-image}
  gemini-3-pro-image-preview: {ends: 2026-06-25, successor: gemini-3-pro-image}
  gemini-2.5-flash-image: {ends: 2027-03-15, successor: gemini-3.1-flash-image}

imagen:
  # Two dates were announced; this is the later.
  imagen-*: {ends: 2026-08-17, successor: "gemini-3.1-flash-image, with provider: google"}

veo:
  veo-3.1-generate-001: {per_second: 0.40}
  veo-3.1-fast-generate-001: {per_second: 0.10}
  veo-3.1-lite-generate-001: {per_second: 0.05}
  veo-2.*: &old-veo {ends: 2026-06-30, successor: veo-3.1-generate-001}
  veo-3.0-*: *old-veo

xai:
  grok-imagine-image: {each: 0.02}
  grok-imagine-image-2.0: {each: 0.08}
  grok-imagine-image-quality: &redirected {each: 0.08, served_by: grok-imagine-image-2.0}
  grok-imagine-image-pro: *redirected
  grok-2-image*: {unlisted: true, successor: grok-imagine-image}

fal:
  fal-ai/flux/dev: {each: 0.025}
  fal-ai/flux-kontext/dev: {each: 0.025}
  fal-ai/flux-pro/kontext: {each: 0.04}

replicate:
  black-forest-labs/flux-dev: {each: 0.025}
  black-forest-labs/flux-kontext-dev: {each: 0.025}
  black-forest-labs/flux-kontext-pro: {each: 0.04}
