def test_a_deployment_becomes_ready_and_the_doctor_agrees(deployment):
    report = deployment.command("doctor")

    assert report.returncode == 0, report.stdout
    assert "ok    workers" in report.stdout
    assert "note  model: none is set up" in report.stdout
