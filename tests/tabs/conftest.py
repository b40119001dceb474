import pytest

from engine.models import pace


@pytest.fixture(scope="session")
def declared_panels():
    import app

    app.build()


@pytest.fixture
def small_host(declared_panels, tiny, monkeypatch, tmp_path):
    from tabs.hosting.host import host

    for name, value in {"GENERATORS": "practice", "ENCODERS": tiny, "STORE": str(tmp_path / "store")}.items():
        monkeypatch.setenv(f"DEPICTED_{name}", value)
    monkeypatch.setattr(pace, "measured", pace.Pace())
    host.cache_clear()
    yield
    host.cache_clear()
