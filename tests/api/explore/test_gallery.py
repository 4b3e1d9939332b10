import io

import pytest
from PIL import Image

from miscast.api.explore import gallery as galleries
from miscast.api.explore.thumbnails import enlargement, thumbnail
from miscast.errors import MiscastError
from miscast.io.images import encode
from miscast.store import Store
from miscast.store.media import Media
from support.audits import write_picture, write_table
from support.galleries import counts, picture, pictured, query
from support.rating import add_trial, clip, edit_study
from support.studies import filled_study, genders, make_study


def test_a_small_study_follows_its_store_its_file_and_its_labels(tmp_path, explore):
    for number in range(2):
        write_picture(tmp_path / f"images/{number}.png", number)
    write_table(tmp_path / "labels.csv", [{"image": "0.png", "gender": "woman"}])
    study = make_study(tmp_path, imports=[{"path": "images"}], labels=[{"path": "labels.csv"}])
    gallery = explore()
    assert counts(gallery, "answer.gender") == {"woman": 1, "not rated": 1}
    assert not gallery.is_outdated()

    write_table(
        tmp_path / "labels.csv", [{"image": f"{n}.png", "gender": g} for n, g in enumerate(["woman", "man"])]
    )
    assert counts(gallery, "answer.gender") == {"woman": 1, "man": 1}
    edit_study(tmp_path, revisions=[{"exclude": {"gender": ["man"]}, "reason": "A test"}])
    assert counts(gallery, "answer.gender") == {"woman": 1}
    with Store(study) as store:
        store.cache["written"] = b"elsewhere"
    assert gallery.is_outdated()


def test_a_large_study_says_that_it_has_changed_and_waits_to_be_asked(tmp_path, explore, monkeypatch):
    monkeypatch.setattr(galleries, "SMALL_STUDY", 1)
    study, gallery = filled_study(tmp_path, pictured(genders(1, 1))), explore()
    first = gallery.glance()
    assert first == [tile.picture for tile in gallery.page(query()).view.sections[0].tiles]
    with Store(study) as store:
        add_trial(store, "new", picture(9))
    pages = [gallery.page(query(), fresh=fresh) for fresh in (False, True)]
    assert [(page.view.total, page.is_outdated) for page in pages] == [(2, True), (3, False)]


def test_pictures_are_upright_and_carry_no_metadata(tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "a secret prompt"  # Turned a quarter; a description.
    media = Media(tmp_path).put(
        encode(Image.new("RGB", (1280, 640), "red"), "JPEG", exif=exif, comment="a secret")
    )
    for make, size in ((thumbnail, (160, 320)), (enlargement, (640, 1280))):
        data = make(tmp_path, media)
        assert (Image.open(io.BytesIO(data)).size, b"secret" in data) == (size, False)


def test_a_thumbnail_is_kept_and_an_empty_one_is_made_again(tmp_path):
    media = Media(tmp_path).put(clip())
    made = thumbnail(tmp_path, media)
    (kept,) = (path for path in (tmp_path / "thumbnails").rglob("*") if path.is_file())
    kept.write_bytes(b"")
    assert thumbnail(tmp_path, media) == made
    Media(tmp_path).path(media).unlink()
    assert thumbnail(tmp_path, media) == made


@pytest.mark.parametrize("name", ["../study.yaml", "0" * 64 + ".png"])
def test_only_the_studys_media_have_thumbnails(tmp_path, name):
    with pytest.raises(MiscastError):
        thumbnail(tmp_path, name)
    assert list(tmp_path.iterdir()) == []
