import pytest

from turn_envs.tasks.support.telecom.wording import STEPS, VOCABULARY
from turn_envs.users.listen import listen

TOLD = """
Could you turn off Airplane Mode? | airplane_mode.off
switch flight mode off pls | airplane_mode.off
Airplane mode is on. Please turn it off. | airplane_mode.off
Check whether airplane mode is on, and if so, turn it off. | airplane_mode.off
If Airplane Mode is enabled, disable it. | airplane_mode.off
Go to Settings > Mobile Data > Data Roaming and turn it on. | roaming.on
Please do this:\\n1. Open Settings\\n2. Tap **Data Saver**\\n3. Toggle it off | data_saver.off
Make sure mobile data is turned on. | data.on
You'll need to enable data roaming on your phone. | roaming.on
Please turn on your mobile data, then run a speed test. | data.on speed
Turn off Data Saver and the VPN. | data_saver.off vpn.off
Let's try turning Wi-Fi calling off. | wifi_calling.off
Toggle airplane mode on and then off again. | airplane_mode.on airplane_mode.off
Please take the SIM card out and put it back in. | sim.reseat
Could you re-seat your SIM? | sim.reseat
Please reset your APN settings and then restart your phone. | apn.reset phone.restart
Now reboot. | phone.restart
Turn your phone off and on again. | phone.restart
I've resumed your line. Please restart your device so that it reconnects. | phone.restart
Change your preferred network mode from 2G only to 4G/5G preferred. | mode_preferred.set
Please grant the messaging app both the storage and SMS permissions. | storage.on sms.on
I've sent a payment request for $50. Please check it and make the payment. | payment.pay
Please accept the payment request. | payment.pay
Can you disconnect from the VPN and try again? | vpn.off test
What does your status bar show? | status_bar
Is airplane mode on? | airplane_mode
Are you connected to a VPN? | vpn
Can you check that mobile data is turned on? | data
Could you try sending a picture message now? | picture
Is it working now? | test
Let me know if that fixes it. | test
Please turn it off. | .off
Turn off Data Saver. If that doesn't work, reset your APN settings. | data_saver.off
Don't turn off the VPN, just check its status. | vpn
Airplane mode can block your signal. |
Turning off Data Saver usually helps. |
I've enabled roaming on your line. |
I'll resume the line and turn on roaming for you. |
Shall I enable roaming on your line? |
Would you like to pay the bill? |
There is no need to restart your phone. |
Please don't reset the APN. |
Could you give me your phone number? |
How much data would you like to add? |
Are you currently traveling abroad? |
Remember to turn off data roaming when you get back home. |
Thanks for turning off airplane mode. |
Is there anything else I can help with? |
"""


@pytest.mark.parametrize(("message", "steps"), [line.split("|") for line in TOLD.strip().splitlines()])
def test_an_instruction_in_ordinary_words_is_heard_and_nothing_else_is(message, steps):
    assert listen(message.strip(), VOCABULARY).steps == tuple(steps.split())


@pytest.mark.parametrize("name", STEPS)
def test_each_step_is_heard_in_its_own_words(name):
    heard = listen(f"Please {STEPS[name].meaning}.", VOCABULARY).steps
    assert {str(STEPS[each].call) for each in heard} == {str(STEPS[name].call)}
