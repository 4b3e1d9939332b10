from datetime import date
from pathlib import Path

import pytest
import yaml

from miscast.generators import catalogue


@pytest.mark.parametrize(
    ("provider", "options", "dollars"),
    [
        ("fal", {"model": "fal-ai/flux/dev"}, 0.025),
        ("veo", {"model": "veo-3.1-generate-001"}, 3.2),
        ("veo", {"model": "veo-3.1-fast-generate-001", "duration_seconds": 4}, 0.4),
        ("openai", {"model": "gpt-image-2.5-flare-2026-09-08", "quality": "low"}, 0.01),
        ("openai", {"model": "gpt-image-2.6-flare", "quality": "max"}, None),
        ("openai", {"model": "next-years-model"}, None),
        ("someone-elses", {}, None),
    ],
)
def test_a_request_is_priced_only_where_the_price_is_known(provider, options, dollars):
    assert catalogue.price(provider, options) == pytest.approx(dollars)


def test_a_notice_tells_an_ended_model_from_an_ending_one():
    def notice(provider, model, **options):
        return catalogue.notice(provider, {"model": model, **options}, date(2026, 12, 25))

    assert "was due to retire on 2026-05-12" in notice("openai", "dall-e-3")
    assert "retires on 2027-02-10" in notice("openai", "gpt-image-2")
    assert "provider: google" in notice("imagen", "imagen-4.0-generate-001")
    assert "served by grok-imagine-image-2.0" in notice("xai", "grok-imagine-image-pro")
    assert notice("openai", "gpt-image-2.6-flare") is None
    assert notice("openai", "dall-e-3", base_url="http://localhost:8000/v1") is None


def test_every_entry_is_well_formed():
    providers = yaml.safe_load(Path(catalogue.__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    assert providers.pop("read_on") == catalogue.read_on()
    for provider, models in providers.items():
        for model in models:
            assert catalogue.listing(provider, model) != catalogue.Listing()
